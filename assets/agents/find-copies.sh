# shellcheck shell=sh
# Prints each package in the agent's installation that has the name of one of the repositories given, or of its package.
for repo; do
  {
    echo "$repo"
    for file in package.json pyproject.toml setup.cfg setup.py; do
      sed -n 's/^[ \t]*"*name"* *[:=] *[^A-Za-z0-9@]*\([A-Za-z0-9@/._-]*\).*/\1/p' "$repo/$file" | head -n 1
    done
  } | sort -u | while read -r name; do
    find "$LOCKSTEP_AGENT_DIR" -type d \( -path "*/node_modules/$name" -o -iname "$(echo "$name" | tr .- __)-*.dist-info" \)
  done
done 2>/dev/null
