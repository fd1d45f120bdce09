# What the bundled instances need. A toolchain that is already here stays.
apt_install python3 redis-server gcc libc6-dev
command -v go >/dev/null || apt_install golang-go
command -v cargo >/dev/null || apt_install cargo
command -v javac >/dev/null || apt_install openjdk-17-jdk-headless
