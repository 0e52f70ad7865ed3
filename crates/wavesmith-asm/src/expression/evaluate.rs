//! Evaluating stored expressions, without recursion: chains of symbols may be as long as the source.

use wavesmith_isa::{Error, Span, Value};

use super::{Binary, Node, Specifier, Unary};
use crate::assembler::{Assembler, Flow};
use crate::limits::EVALUATION;
use crate::report::{nearest, suggest};
use crate::symbols::SymbolId;
use crate::syntax::show;

/// A value in the form that a relocation can hold: `plus - minus + addend`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resolved {
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    pub addend: i64,
    pub specifier: Option<Specifier>,
    /// The variable through which `plus` was named, and its own addend.
    pub alias: Option<(SymbolId, i64)>,
    pub uses_labels: bool,
    /// Whether a symbol is named outside any subtraction. LLVM takes such a literal as relative to its own place.
    pub relative: bool,
}

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub enum Unresolved {
    Undefined(SymbolId),
    /// It is an address, which only the linker knows.
    Address(SymbolId),
    /// It takes a distance that is not known until layout, or is between sections.
    Distance(SymbolId, SymbolId),
    Cycle(SymbolId),
    Fault(Error),
}

type Outcome = Result<Resolved, Unresolved>;

#[derive(Clone, Copy)]
enum Step {
    Visit(u32),
    /// The values of the node's operands are on the stack.
    Finish(u32),
}

#[derive(Default)]
pub struct Evaluator {
    steps: Vec<Step>,
    values: Vec<Resolved>,
    /// The outcome for each [`Node::Variable`] that was tried. While one is being evaluated, it reads as a cycle.
    outcomes: Vec<Option<Outcome>>,
    step_count: u64,
}

impl Resolved {
    fn constant(addend: i64) -> Resolved {
        Resolved { addend, ..Resolved::default() }
    }

    pub fn is_absolute(&self) -> bool {
        self.plus.is_none() && self.minus.is_none()
    }

    /// The number, if no address is left in it.
    pub fn number(&self) -> Result<i64, Unresolved> {
        match (self.plus, self.minus, self.specifier) {
            (Some(plus), Some(minus), _) => Err(Unresolved::Distance(plus, minus)),
            (Some(symbol), ..) | (_, Some(symbol), _) => Err(Unresolved::Address(symbol)),
            (.., None) => Ok(self.addend),
            (.., Some(specifier)) => {
                specifier.select(self.addend).ok_or_else(|| fault("this specifier needs a label, not a constant"))
            }
        }
    }

    fn negated(self) -> Outcome {
        if self.specifier.is_some() {
            return Ok(Resolved::constant(self.number()?.wrapping_neg()));
        }
        Ok(Resolved { plus: self.minus, minus: self.plus, addend: self.addend.wrapping_neg(), alias: None, ..self })
    }
}

fn fault(message: impl Into<String>) -> Unresolved {
    Unresolved::Fault(Error::new(0..0, message))
}

impl Assembler<'_> {
    /// The number that a value stands for: as far as it is known while parsing, and finally after layout.
    #[inline]
    pub fn evaluate(&mut self, value: Value) -> Result<i64, Unresolved> {
        match value {
            Value::Constant(constant) => Ok(constant),
            Value::Deferred(_) => self.resolve(value)?.number(),
        }
    }

    /// Like [`Assembler::evaluate`], but the value may be an address.
    pub fn resolve(&mut self, value: Value) -> Outcome {
        let root = match value {
            Value::Constant(constant) => return Ok(Resolved::constant(constant)),
            Value::Deferred(root) => root,
        };
        let mut evaluator = std::mem::take(&mut self.expressions.evaluator);
        let outcome = evaluator.run(self, root);
        if evaluator.is_exhausted(self) && self.flow != Flow::Stop {
            // Some callers take a failure to mean "not known yet", so it is reported here.
            self.report_unplaced(EVALUATION.exceeded(0..0));
            self.stop();
        }
        self.expressions.evaluator = evaluator;
        outcome
    }

    /// Forgets the values of variables, as labels have moved.
    pub fn forget_values(&mut self) {
        self.expressions.evaluator.outcomes.clear();
    }

    /// The error for an expression at `span` that has no value.
    #[cold]
    pub fn explain(&self, why: Unresolved, span: Span) -> Error {
        let name = |id| show(self.symbols.name(id));
        let section = |id: SymbolId| self.symbols[id].position().map(|position| position.section);
        let message = match why {
            Unresolved::Undefined(id)
            | Unresolved::Address(id)
            | Unresolved::Distance(id, _)
            | Unresolved::Distance(_, id)
                if !self.symbols[id].is_defined() =>
            {
                return self.undefined(id, span);
            }
            Unresolved::Undefined(id) | Unresolved::Address(id) => {
                format!("expected a number, but the address of `{}` is not known until linking", name(id))
            }
            Unresolved::Distance(to, from) if section(to) == section(from) && section(to).is_some() => format!(
                "the distance from `{}` to `{}` is needed here, but something between them has no size yet",
                name(from),
                name(to)
            ),
            Unresolved::Distance(to, from) => {
                format!("`{}` and `{}` are in different sections, so their distance is not known", name(to), name(from))
            }
            Unresolved::Cycle(id) => format!("`{}` is defined in terms of itself", name(id)),
            Unresolved::Fault(fault) => {
                let fault = fault.into_details();
                let error = fault.help.into_iter().fold(Error::new(span, fault.message), Error::help);
                return fault.rule.into_iter().fold(error, Error::strict);
            }
        };
        Error::new(span, message)
    }

    /// The error for a symbol without a definition.
    #[cold]
    pub fn undefined(&self, id: SymbolId, span: Span) -> Error {
        /// Looking for a spelling reads the whole table, so only the first errors get one.
        const ERRORS_WITH_SUGGESTIONS: usize = 100;
        let name = self.symbols.name(id);
        let when = if self.sections.is_laid_out() { "" } else { " yet, and its value is needed here" };
        let error = Error::new(span, format!("`{}` is not defined{when}", show(name)));
        if self.reports.error_count > ERRORS_WITH_SUGGESTIONS {
            return error;
        }
        let defined = self.symbols.ids().filter(|&id| self.symbols[id].is_defined()).map(|id| self.symbols.name(id));
        let register = || self.isa.filter(|_| name.len() > 2)?.nearest_register(&show(name));
        suggest(error, nearest(name, defined).or_else(register))
    }
}

impl Evaluator {
    /// Whether terms have been evaluated again far more often than layout needs.
    fn is_exhausted(&self, assembler: &Assembler<'_>) -> bool {
        const FREE_STEPS_PER_TERM: u64 = 32;
        self.step_count > EVALUATION.most + FREE_STEPS_PER_TERM * assembler.expressions.len() as u64
    }

    fn run(&mut self, assembler: &Assembler<'_>, root: u32) -> Outcome {
        self.values.clear();
        self.outcomes.resize(assembler.expressions.variable_count as usize, None);
        self.steps.push(Step::Visit(root));
        while let Some(step) = self.steps.pop() {
            self.step_count += u64::from(!self.steps.is_empty());
            let done = match step {
                _ if self.is_exhausted(assembler) => Err(Unresolved::Fault(EVALUATION.exceeded(0..0))),
                Step::Visit(index) => self.visit(assembler, index),
                Step::Finish(index) => self.finish(assembler, index).map(|value| self.values.push(value)),
            };
            if let Err(why) = done {
                self.abandon(assembler, &why);
                return Err(why);
            }
        }
        Ok(self.pop())
    }

    fn pop(&mut self) -> Resolved {
        self.values.pop().expect("each operand leaves a value")
    }

    /// Remembers the failure for each variable that was waiting on it.
    fn abandon(&mut self, assembler: &Assembler<'_>, why: &Unresolved) {
        for step in self.steps.drain(..) {
            if let Step::Finish(index) = step
                && let Node::Variable { slot, .. } = assembler.expressions.node(index)
            {
                self.outcomes[slot as usize] = Some(Err(why.clone()));
            }
        }
    }

    fn visit(&mut self, assembler: &Assembler<'_>, index: u32) -> Result<(), Unresolved> {
        let finish = Step::Finish(index);
        match assembler.expressions.node(index) {
            Node::Constant(constant) => self.values.push(Resolved::constant(constant)),
            Node::Symbol(id) => match assembler.symbols[id].first_value {
                Some(Value::Constant(constant)) => self.values.push(Resolved::constant(constant)),
                Some(Value::Deferred(variable)) => self.steps.push(Step::Visit(variable)),
                None if assembler.symbols[id].is_defined() || assembler.sections.is_laid_out() => {
                    self.values.push(Resolved {
                        plus: Some(id),
                        uses_labels: true,
                        relative: true,
                        ..Resolved::default()
                    });
                }
                None => return Err(Unresolved::Undefined(id)),
            },
            Node::Variable { id, value, slot } => match &self.outcomes[slot as usize] {
                Some(Ok(known)) => self.values.push(*known),
                Some(Err(why)) if !matches!(why, Unresolved::Undefined(id) if assembler.symbols[*id].is_defined()) => {
                    return Err(why.clone());
                }
                _ => {
                    self.outcomes[slot as usize] = Some(Err(Unresolved::Cycle(id)));
                    self.steps.extend([finish, Step::Visit(value)]);
                }
            },
            Node::Specified(_, value) | Node::Unary(_, value) => self.steps.extend([finish, Step::Visit(value)]),
            Node::Binary(_, left, right) => self.steps.extend([finish, Step::Visit(right), Step::Visit(left)]),
            Node::Call(_, start, end) => {
                let arguments = &assembler.expressions.arguments[start as usize..end as usize];
                self.steps.push(finish);
                self.steps.extend(arguments.iter().rev().map(|&argument| Step::Visit(argument)));
            }
        }
        Ok(())
    }

    fn finish(&mut self, assembler: &Assembler<'_>, index: u32) -> Outcome {
        let last = self.pop();
        match assembler.expressions.node(index) {
            Node::Constant(_) | Node::Symbol(_) => Ok(last),
            Node::Variable { id, slot, .. } => {
                let is_label = last.plus.is_some_and(|plus| assembler.symbols[plus].position().is_some());
                let alias = (is_label && last.minus.is_none()).then_some((id, last.addend));
                let value = Resolved { alias, relative: true, ..last };
                self.outcomes[slot as usize] = Some(Ok(value));
                Ok(value)
            }
            Node::Specified(..) if last.specifier.is_some() => Err(fault(TWO_SPECIFIERS)),
            Node::Specified(specifier, _) => Ok(Resolved { specifier: Some(specifier), ..last }),
            Node::Unary(Unary::Negate, _) => last.negated(),
            Node::Unary(operator, _) => Ok(computed(operator.apply(last.number()?), &[last])),
            Node::Binary(Binary::Add, ..) => sum(assembler, self.pop(), last),
            Node::Binary(Binary::Subtract, ..) => {
                Ok(Resolved { relative: false, ..sum(assembler, self.pop(), last.negated()?)? })
            }
            Node::Binary(operator, ..) => operation(assembler, operator, self.pop(), last),
            Node::Call(function, start, end) => {
                self.values.push(last);
                let arguments = self.values.split_off(self.values.len() - (end - start) as usize);
                let numbers = arguments.iter().map(Resolved::number).collect::<Result<Vec<_>, _>>()?;
                Ok(computed(function.evaluate(&numbers, assembler.target()).map_err(fault)?, &arguments))
            }
        }
    }
}

const TWO_SPECIFIERS: &str = "an expression can have only one specifier";

fn computed(number: i64, operands: &[Resolved]) -> Resolved {
    Resolved { uses_labels: operands.iter().any(|operand| operand.uses_labels), ..Resolved::constant(number) }
}

fn operation(assembler: &Assembler<'_>, operator: Binary, left: Resolved, right: Resolved) -> Outcome {
    use Binary::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Unequal};
    let (first, second) = match operator {
        // Labels compare by their distance.
        Equal | Unequal | Less | LessOrEqual | Greater | GreaterOrEqual if left.plus.and(right.plus).is_some() => {
            (sum(assembler, left, right.negated()?)?.number()?, 0)
        }
        _ => (left.number()?, right.number()?),
    };
    let result = operator.apply(first, second).ok_or_else(|| Unresolved::Fault(operator.fault(second)))?;
    Ok(computed(result, &[left, right]))
}

/// Adds two values. Labels whose distance is known cancel out, unless one has a specifier.
fn sum(assembler: &Assembler<'_>, left: Resolved, right: Resolved) -> Outcome {
    if left.specifier.and(right.specifier).is_some() {
        return Err(fault(TWO_SPECIFIERS));
    }
    let mut addend = left.addend.wrapping_add(right.addend);
    let mut sides = [left, right];
    for (to, from) in [(0, 1), (1, 0)] {
        if let (Some(plus), Some(minus), None) = (sides[to].plus, sides[from].minus, sides[to].specifier)
            && let Some(distance) = assembler.symbol_distance(minus, plus)
        {
            addend = addend.wrapping_add(distance);
            (sides[to].plus, sides[to].alias, sides[from].minus) = (None, None, None);
        }
    }
    let [left, right] = sides;
    let only = |first: Option<SymbolId>, second| match (first, second, left.minus.or(right.minus)) {
        (Some(first), Some(_), Some(minus)) if first != minus => Err(Unresolved::Distance(first, minus)),
        (Some(_), Some(second), _) => Err(Unresolved::Address(second)),
        _ => Ok(first.or(second)),
    };
    Ok(Resolved {
        plus: only(left.plus, right.plus)?,
        minus: only(left.minus, right.minus)?,
        addend,
        specifier: left.specifier.or(right.specifier),
        alias: left.alias.or(right.alias),
        uses_labels: left.uses_labels | right.uses_labels,
        relative: left.relative | right.relative,
    })
}

impl Assembler<'_> {
    fn symbol_distance(&self, from: SymbolId, to: SymbolId) -> Option<i64> {
        if from == to {
            return Some(0);
        }
        self.sections.distance(self.symbols[from].position()?, self.symbols[to].position()?)
    }
}
