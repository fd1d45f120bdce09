# Gradle alone, on the machine's JDK. Its tests take JUnit from the repository that 45-compiled.sh fills.
command -v javac >/dev/null || apt_install default-jdk-headless
conda_install gradle --no-deps gradle=8
