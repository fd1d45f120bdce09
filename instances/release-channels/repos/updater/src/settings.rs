/// Read from lines of `key = value`.
#[derive(Debug, Default)]
pub struct Settings {
    pub(crate) pin_major: bool,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Settings, String> {
        let mut settings = Settings::default();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let (key, value) = line.split_once('=').ok_or(format!("not a setting: {line}"))?;
            match (key.trim(), value.trim()) {
                ("pin-major", value) => settings.pin_major = value == "true",
                (key, _) => return Err(format!("unknown setting: {key}")),
            }
        }
        Ok(settings)
    }
}
