use updater::{next_update, Settings};

fn offer(installed: &str, index: &[&str], settings: &str) -> Option<String> {
    let settings = Settings::parse(settings).unwrap();
    next_update(&installed.parse().unwrap(), &index.join("\n"), &settings).map(|version| version.to_string())
}

#[test]
fn a_pinned_major_stays() {
    assert_eq!(offer("1.0.0", &["1.1.0", "2.0.0"], "pin-major = true").as_deref(), Some("1.1.0"));
}

#[test]
fn never_offers_a_downgrade() {
    assert_eq!(offer("1.2.0", &["1.1.0", "1.2.0"], ""), None);
}

#[test]
fn refuses_an_unknown_setting() {
    assert_eq!(Settings::parse("colour = red").unwrap_err(), "unknown setting: colour");
}

#[test]
fn the_stable_channel_skips_prereleases() {
    for settings in ["", "channel = stable"] {
        assert_eq!(offer("1.0.0", &["1.1.0", "2.0.0-rc.1"], settings).as_deref(), Some("1.1.0"));
    }
}

#[test]
fn refuses_an_unknown_channel() {
    assert_eq!(Settings::parse("channel = nightly").unwrap_err(), "unknown channel: nightly");
}

#[test]
fn the_preview_channel_offers_the_latest_candidate() {
    let index = ["1.1.0", "2.0.0-rc.9", "2.0.0-rc.10"];
    assert_eq!(offer("1.0.0", &index, "channel = preview").as_deref(), Some("2.0.0-rc.10"));
}

#[test]
fn a_candidate_is_updated_to_its_release() {
    assert_eq!(offer("2.0.0-rc.1", &["2.0.0-rc.2", "2.0.0"], "channel = preview").as_deref(), Some("2.0.0"));
}
