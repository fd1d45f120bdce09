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
