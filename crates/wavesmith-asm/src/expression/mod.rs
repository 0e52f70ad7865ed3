//! Expressions. Constants fold while they are parsed; only the rest is stored, as nodes that a [`Value`] refers to.

mod evaluate;
mod grammar;
mod operators;
mod parse;

use wavesmith_isa::Value;

pub use evaluate::{Resolved, Unresolved};
pub use operators::{Binary, Specifier, Unary};

use crate::amdgpu::Function;
use crate::symbols::SymbolId;

/// A term whose value was not known when it was parsed. The numbers are indices of other nodes.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Constant(i64),
    /// A label, or a symbol that had no definition yet.
    Symbol(SymbolId),
    /// One of the values that a variable has had.
    Variable {
        id: SymbolId,
        value: u32,
        /// Where the evaluator remembers its outcome.
        slot: u32,
    },
    Specified(Specifier, u32),
    Unary(Unary, u32),
    Binary(Binary, u32, u32),
    /// With the start and the end of its part of [`Expressions::arguments`].
    Call(Function, u32, u32),
}

#[derive(Default)]
pub struct Expressions {
    nodes: Vec<Node>,
    arguments: Vec<u32>,
    variable_count: u32,
    parsing: grammar::State,
    evaluator: evaluate::Evaluator,
}

impl Expressions {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, index: u32) -> Node {
        self.nodes[index as usize]
    }

    pub fn push(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        Value::Deferred(self.nodes.len() as u32 - 1)
    }

    /// The index of a node that has this value.
    pub fn store(&mut self, value: Value) -> u32 {
        match value {
            Value::Deferred(index) => index,
            Value::Constant(constant) => {
                self.nodes.push(Node::Constant(constant));
                self.nodes.len() as u32 - 1
            }
        }
    }

    /// The address of a symbol.
    pub fn symbol(&mut self, id: SymbolId) -> Value {
        self.push(Node::Symbol(id))
    }

    /// A variable that has been set to the node `value`.
    pub fn variable(&mut self, id: SymbolId, value: u32) -> Value {
        self.variable_count += 1;
        self.push(Node::Variable { id, value, slot: self.variable_count - 1 })
    }

    /// `value@specifier`.
    pub fn specified(&mut self, value: Value, specifier: Specifier) -> Value {
        let value = self.store(value);
        self.push(Node::Specified(specifier, value))
    }

    /// Applies an operator. A fault such as a division by zero is kept until the value is needed.
    pub fn binary(&mut self, operator: Binary, left: Value, right: Value) -> Value {
        if let (Value::Constant(left), Value::Constant(right)) = (left, right)
            && let Some(result) = operator.apply(left, right)
        {
            return Value::Constant(result);
        }
        let (left, right) = (self.store(left), self.store(right));
        self.push(Node::Binary(operator, left, right))
    }

    fn call(&mut self, function: Function, arguments: &[Value]) -> Value {
        let start = self.arguments.len() as u32;
        for &argument in arguments {
            let argument = self.store(argument);
            self.arguments.push(argument);
        }
        self.push(Node::Call(function, start, self.arguments.len() as u32))
    }
}
