//! Picks the update to offer from a release index, which has one version a line.

mod settings;

pub use settings::Settings;
use verspec::Version;

pub fn next_update(installed: &Version, index: &str, settings: &Settings) -> Option<Version> {
    index
        .lines()
        .filter_map(|line| line.trim().parse::<Version>().ok())
        .filter(|version| version > installed)
        .filter(|version| !settings.pin_major || version.major() == installed.major())
        .max()
}
