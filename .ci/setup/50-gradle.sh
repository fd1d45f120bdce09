# Gradle alone, on the machine's JDK. Its tests take JUnit from the repository that 45-compiled.sh fills.
command -v javac >/dev/null || apt_install default-jdk-headless
conda_install gradle --no-deps gradle=8

# For the long tests: Kotlin's compiler and JUnit 5, moved from Gradle's cache to where a repository has them.
if [ -n "${LOCKSTEP_TEST_GRADLE:-}" ]; then
  export LOCKSTEP_TEST_KOTLIN=$CI_TOOLS/kotlin-repository
  if ! cmp -s test/languages/java/kotlin-fixture/build.gradle "$LOCKSTEP_TEST_KOTLIN/filled-from.gradle"; then
    project=$(mktemp -d)
    cp -r test/languages/java/kotlin-fixture/. "$project"
    env -u JAVA_HOME gradle --quiet --no-daemon --project-dir "$project" --gradle-user-home "$project/home" fetch
    for file in "$project"/home/caches/modules-2/files-2.1/*/*/*/*/*; do
      IFS=/ read -r group artifact version _ name <<<"${file#*/files-2.1/}"
      install -D "$file" "$LOCKSTEP_TEST_KOTLIN/${group//.//}/$artifact/$version/$name"
    done
    mv "$project/build.gradle" "$LOCKSTEP_TEST_KOTLIN/filled-from.gradle"
    rm -rf "$project"
  fi
fi
