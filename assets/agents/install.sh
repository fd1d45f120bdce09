# What a preset's `install` may call. Everything goes into $LOCKSTEP_AGENT_DIR, which is on no search path, so the task's
# code can import nothing of it. Where the image has no fitting Node or Python, the agent gets one of its own.

# install_npm PACKAGE@VERSION COMMAND: makes $LOCKSTEP_AGENT_DIR/bin/COMMAND.
install_npm() (
  if ! { command -v npm && node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 20019 ? 1 : 0)'; } >/dev/null 2>&1; then
    conda_install "$LOCKSTEP_AGENT_DIR/node" nodejs=22
    PATH="$LOCKSTEP_AGENT_DIR/node/bin:$PATH"
  fi
  npm install --prefix "$LOCKSTEP_AGENT_DIR" --cache "$downloads/npm" --include=optional --no-audit --no-fund "$1"
  program="node_modules/.bin/$2" interpreter=
  if head -c 40 "$program" | grep -q '^#!.*node'; then
    interpreter=$(node -p process.execPath | sed "s|^$LOCKSTEP_AGENT_DIR|\$LOCKSTEP_AGENT_DIR|")
  fi
  printf '#!/bin/sh\nexec %s "$LOCKSTEP_AGENT_DIR/%s" "$@"\n' "${interpreter:+\"$interpreter\"}" "$program" >"bin/$2"
  chmod +x "bin/$2"
)

# install_python PACKAGE==VERSION COMMAND: makes $LOCKSTEP_AGENT_DIR/bin/COMMAND.
install_python() (
  unset PYTHONPATH PYTHONHOME PIP_CONSTRAINT PIP_TARGET PIP_PREFIX PIP_USER
  if ! { python3 -c 'import sys; assert (3, 10) <= sys.version_info < (3, 15)' && python3 -m venv python; } >/dev/null 2>&1; then
    rm -rf python
    conda_install "$LOCKSTEP_AGENT_DIR/python" python=3.12 pip
  fi
  python/bin/python -I -m pip install --quiet --no-cache-dir "$1"
  # With -I, the task's $PYTHONPATH cannot replace one of the agent's own libraries.
  printf '#!/bin/sh\nexec "$LOCKSTEP_AGENT_DIR/python/bin/python" -I "$LOCKSTEP_AGENT_DIR/python/bin/%s" "$@"\n' "$2" >"bin/$2"
  chmod +x "bin/$2"
)

mkdir -p "$LOCKSTEP_AGENT_DIR/bin"
cd "$LOCKSTEP_AGENT_DIR"
