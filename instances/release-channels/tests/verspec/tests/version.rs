use verspec::Version;

fn assert_ascending(texts: &[&str]) {
    for pair in texts.windows(2) {
        let (low, high): (Version, Version) = (pair[0].parse().unwrap(), pair[1].parse().unwrap());
        assert!(low < high, "{low} should be below {high}");
        assert!(high > low, "{high} should be above {low}");
    }
}

#[test]
fn a_leading_v_is_dropped() {
    assert_eq!("v2.0.0-rc.1".parse::<Version>().unwrap().to_string(), "2.0.0-rc.1");
}

#[test]
fn releases_compare_by_their_numbers() {
    assert_ascending(&["1.9.0", "1.10.0", "2.0.0"]);
}

#[test]
fn a_prerelease_comes_before_its_release() {
    assert_ascending(&["1.9.0", "2.0.0-rc.1", "2.0.0"]);
}

#[test]
fn tags_compare_part_by_part() {
    assert_ascending(&["2.0.0-beta", "2.0.0-rc", "2.0.0-rc.9", "2.0.0-rc.10", "2.0.0-rc.final"]);
}
