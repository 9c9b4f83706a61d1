//! The numbers that stand for blocks in a data set.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Result, ensure};
use ashvox::import::{Pattern, split_furnishings};
use ashvox::{BlockId, BlockState, Registry};
use serde::{Deserialize, Serialize};

use crate::json;

/// The label of a block that a file's list lacks.
pub const UNLISTED: u16 = u16::MAX;

/// What a label stands for.
#[derive(Clone, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Class {
    One(String),
    Several(Vec<String>),
}

pub enum Scheme {
    /// A label for each of a world's states.
    States,
    /// One for each of its blocks, whatever their properties.
    Blocks,
    Listed(List),
}

/// The labels that a user has fixed.
pub struct List {
    classes: Vec<Class>,
    /// By the block's name without its namespace, or under `None` if that has a wildcard.
    rules: HashMap<Option<String>, Vec<Rule>>,
}

struct Rule {
    pattern: Pattern,
    /// Of the rules that match a state, the one with the greatest wins.
    rank: (bool, usize, Reverse<u16>),
}

/// The labels of one world.
pub struct Labels {
    /// By [`BlockId::index`].
    numbers: Vec<u16>,
    /// By label.
    pub classes: Vec<Class>,
}

impl Scheme {
    /// From the value of `--labels`.
    pub fn open(value: Option<&Path>) -> Result<Self> {
        match value.map(|path| (path, path.to_str())) {
            None | Some((_, Some("state"))) => Ok(Self::States),
            Some((_, Some("block"))) => Ok(Self::Blocks),
            Some((file, _)) => json::read(file, "a list of labels", List::new).map(Self::Listed),
        }
    }

    pub fn labels(&self, registry: &Registry) -> Labels {
        let states = || registry.blocks().map(|(_, name)| split_furnishings(name).0);
        let class = |name: &str| Class::One(name.into());
        let (numbers, classes) = match self {
            Self::States => {
                // Signs that differ only in their text share a state.
                let (mut known, mut classes) = (HashMap::new(), Vec::new());
                let number = |state| {
                    *known.entry(state).or_insert_with(|| {
                        classes.push(class(state));
                        (classes.len() - 1) as u16
                    })
                };
                (states().map(number).collect(), classes)
            }
            Self::Blocks => {
                // Air comes first.
                let key = |(index, state)| (index > 0, BlockState::parse(state).id);
                let blocks = Vec::from_iter(BTreeSet::from_iter(states().enumerate().map(key)));
                let number = |state| blocks.partition_point(|&block| block < key(state)) as u16;
                (states().enumerate().map(number).collect(), blocks.iter().map(|block| class(block.1)).collect())
            }
            Self::Listed(list) => {
                ([0].into_iter().chain(states().skip(1).map(|state| list.label(state))).collect(), list.classes.clone())
            }
        };
        Labels { numbers, classes }
    }
}

impl List {
    fn new(classes: Vec<Class>) -> Result<Self> {
        let starts_with_air = matches!(classes.first(), Some(Class::One(name)) if name == "air");
        ensure!(starts_with_air, "the list must start with \"air\", since 0 is where no block is seen");
        ensure!(classes.len() <= UNLISTED.into(), "it has more than {UNLISTED} labels");
        let mut rules = HashMap::<_, Vec<_>>::new();
        for (class, label) in classes.iter().zip(0..) {
            let names = match class {
                Class::One(name) => std::slice::from_ref(name),
                Class::Several(names) => names,
            };
            for text in names {
                let state = BlockState::parse(text);
                let name = (!state.name.contains('*')).then(|| state.name.to_owned());
                let rank = (name.is_some(), state.properties().count(), Reverse(label));
                rules.entry(name).or_default().push(Rule { pattern: text.parse()?, rank });
            }
        }
        Ok(Self { classes, rules })
    }

    fn label(&self, state: &str) -> u16 {
        let keys = [Some(BlockState::parse(state).name.to_owned()), None];
        let rules = keys.iter().filter_map(|key| self.rules.get(key)).flatten();
        let best = rules.filter(|rule| rule.pattern.matches(state)).map(|rule| rule.rank).max();
        best.map_or(UNLISTED, |(.., Reverse(label))| label)
    }
}

impl Labels {
    pub fn of(&self, block: BlockId) -> u16 {
        self.numbers[block.index()]
    }

    /// The blocks of the registry that have no label.
    pub fn unlisted<'a>(&self, registry: &'a Registry) -> BTreeSet<&'a str> {
        let states = registry.blocks().filter(|&(id, _)| self.of(id) == UNLISTED);
        states.map(|(_, state)| BlockState::parse(state).id).collect()
    }
}
