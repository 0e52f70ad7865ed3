//! The rules of one target, as sets of bits.

use foldhash::HashMap;

use super::rule::{Clock, Link, Rule, Topic};
use super::table::TOPICS;
use crate::class::Class;
use crate::targets::Targets;

/// A bit for each of [`Rules::rules`].
pub type RuleSet = u64;

/// The rules in which an instruction can be the first, and those in which it can be the second.
#[derive(Clone, Copy, Default)]
pub struct Roles {
    pub first: RuleSet,
    pub second: RuleSet,
}

/// The rules of one target.
pub struct Rules {
    rules: Vec<(&'static Topic, &'static Rule)>,
    pub by_clock: [RuleSet; Clock::ALL.len()],
    /// Those that need no register in common.
    pub unlinked: RuleSet,
    roles: HashMap<Class, Roles>,
}

impl Rules {
    pub fn new(targets: Targets) -> Rules {
        let all = TOPICS.iter().flat_map(|topic| topic.rules.iter().map(move |rule| (topic, rule)));
        let rules: Vec<_> = all.filter(|(_, rule)| rule.targets.intersects(targets)).collect();
        Rules {
            by_clock: Clock::ALL.map(|clock| select(&rules, |rule| rule.clock == clock)),
            unlinked: select(&rules, |rule| rule.link == Link::Always),
            roles: HashMap::default(),
            rules,
        }
    }

    pub fn roles(&mut self, class: Class) -> Roles {
        *self.roles.entry(class).or_insert_with(|| Roles {
            first: select(&self.rules, |rule| rule.first.admits(class) && rule.needed[class.passes_column()] > 0),
            second: select(&self.rules, |rule| rule.second.admits(class)),
        })
    }

    pub fn iter(&self, set: RuleSet) -> impl Iterator<Item = (&'static Topic, &'static Rule)> {
        let remaining = std::iter::successors(Some(set), |set| Some(set & set.wrapping_sub(1)));
        remaining.take_while(|&set| set != 0).map(|set| self.rules[set.trailing_zeros() as usize])
    }
}

fn select(rules: &[(&Topic, &Rule)], wanted: impl Fn(&Rule) -> bool) -> RuleSet {
    (0..).zip(rules).filter(|(_, (_, rule))| wanted(rule)).map(|(index, _)| 1 << index).sum()
}

#[cfg(test)]
mod tests {
    use wavesmith_target::{PROCESSORS, Setting, Target};

    use super::*;

    #[test]
    fn the_rules_of_each_target_fit_a_set() {
        for processor in PROCESSORS {
            let targets = Targets::of(&Target { xnack: Setting::On, ..Target::new(processor) });
            assert!(Rules::new(targets).rules.len() <= RuleSet::BITS as usize, "{}", processor.name);
        }
    }
}
