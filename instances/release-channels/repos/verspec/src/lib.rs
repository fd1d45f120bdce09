//! Version numbers such as `1.4.0` and `2.0.0-rc.1`.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: [u64; 3],
    tag: Option<String>,
}

impl Version {
    pub fn major(&self) -> u64 {
        self.numbers[0]
    }

    pub fn is_prerelease(&self) -> bool {
        self.tag.is_some()
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("not a version: {text}");
        let bare = text.trim_start_matches('v');
        let (core, tag) = match bare.split_once('-') {
            Some((core, tag)) => (core, Some(tag.to_string())),
            None => (bare, None),
        };
        let numbers: Result<Vec<u64>, _> = core.split('.').map(str::parse).collect();
        let numbers = numbers.map_err(|_| invalid())?.try_into().map_err(|_| invalid())?;
        Ok(Version { numbers, tag })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(out, "{major}.{minor}.{patch}")?;
        self.tag.iter().try_for_each(|tag| write!(out, "-{tag}"))
    }
}
