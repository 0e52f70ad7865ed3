//! Runs the analyses over the functions of one code object, and collects the report.

use wavesmith_disasm::Function;
use wavesmith_isa::Isa;

use crate::Report;
use crate::code::{self, Code};
use crate::dataflow::{self, Hazard};
use crate::graph::Graph;
use crate::sgpr_reads::SgprReads;
use crate::targets::Targets;
use crate::wait_states::{Rules, WaitStates};
use crate::waits::Waits;
use crate::wording::{Origin, Wording, target_gap};

pub fn check(functions: &[Function<'_>], origin: &Origin<'_>, allowed: &[String]) -> Report {
    let mut report = Report::default();
    let Some(first) = functions.first() else { return report };
    let mut code = Code::new(Isa::new(first.target));
    let mut rules = Rules::new(code.targets);
    report.unchecked.extend(code.targets.gap().map(|gap| target_gap(&first.target, gap)));
    for functions in code::connected(functions) {
        code.load(functions);
        let graph = Graph::new(&code, functions);
        let wording = Wording { code: &code, functions, origin };
        let mut hazards = hazards(&code, &graph, &mut rules, |hazard| {
            !allowed.iter().any(|name| name == hazard.rule) && !wording.is_allowed_by_comment(hazard)
        });
        hazards.sort_by_key(|hazard| hazard.step);
        report.findings.extend(hazards.into_iter().map(|hazard| wording.finding(hazard)));
        report.unchecked.extend(wording.gaps(&graph.gaps));
        report.functions += functions.len();
        report.instructions += code.steps.len();
    }
    report
}

fn hazards(code: &Code, graph: &Graph, rules: &mut Rules, is_wanted: impl Fn(&Hazard) -> bool) -> Vec<Hazard> {
    let mut hazards = Vec::new();
    let mut accept = |hazard| {
        let is_wanted = is_wanted(&hazard);
        hazards.extend(is_wanted.then_some(hazard));
        is_wanted
    };
    dataflow::run(&Waits::new(code), graph, &mut accept);
    if let Some(wait_states) = WaitStates::new(code, rules) {
        dataflow::run(&wait_states, graph, &mut accept);
    }
    if code.targets.contains(Targets::RDNA4) {
        dataflow::run(&SgprReads(code), graph, &mut accept);
    }
    hazards
}
