const FILLERS: [&str; 3] = ["basically", "obviously", "very"];

pub struct Finding {
    pub line: usize,
    pub message: String,
}

fn complaint(word: &str, previous: &str) -> Option<String> {
    if word == previous {
        return Some(format!("\"{word}\" is repeated"));
    }
    FILLERS.contains(&word).then(|| format!("\"{word}\" adds nothing"))
}

pub fn check(text: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let mut previous = String::new();
        for word in line.split(|letter: char| !letter.is_alphabetic()) {
            if word.is_empty() {
                continue;
            }
            let lower = word.to_lowercase();
            if let Some(message) = complaint(&lower, &previous) {
                findings.push(Finding { line: index + 1, message });
            }
            previous = lower;
        }
    }
    findings
}
