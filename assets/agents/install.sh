# What a preset's `install` may call. Everything goes into $LOCKSTEP_AGENT_DIR, which is on no search path, so the task's
# code can import nothing of it. The agent runs on a Node or Python of its own, whatever the image has.

[ -z "${LOCKSTEP_CONDA_DIR-}" ] || PATH="$LOCKSTEP_CONDA_DIR:$PATH"
[ -z "${LOCKSTEP_CONDA_PROBLEM-}" ] || warn "could not fetch micromamba: $LOCKSTEP_CONDA_PROBLEM"
# micromamba reads none of the usual variables for certificates.
export MAMBA_SSL_VERIFY="$SSL_CERT_FILE"

# own_runtime FOLDER PACKAGE...: installs from conda-forge, or leaves nothing.
own_runtime() {
  folder="$LOCKSTEP_AGENT_DIR/$1" && shift
  command -v micromamba >/dev/null && conda_install "$folder" "$@" && return
  rm -rf "$folder"
  warn "could not install $1 from conda-forge, so the image's own is tried"
  return 1
}

# shellcheck disable=SC2154 # toolchain.sh sets $downloads.
# install_npm PACKAGE@VERSION COMMAND: makes $LOCKSTEP_AGENT_DIR/bin/COMMAND.
install_npm() (
  PATH="$LOCKSTEP_AGENT_DIR/node/bin:$PATH"
  unset NODE_OPTIONS NODE_PATH
  [ -d node ] || own_runtime node nodejs=22 || node -e '
    const [major, minor] = process.versions.node.split(".");
    if (major * 1000 + +minor < 20019) throw "Node " + process.version + " is too old for an agent"'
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
  [ -d python ] || own_runtime python python=3.12 pip || {
    python3 -c 'import sys; assert (3, 10) <= sys.version_info < (3, 15), "this Python does not fit an agent"'
    python3 -m venv python
  }
  python/bin/python -I -m pip install --quiet --no-cache-dir --prefer-binary "$1"
  # With -I, the task's $PYTHONPATH cannot replace one of the agent's own libraries.
  printf '#!/bin/sh\nexec "$LOCKSTEP_AGENT_DIR/python/bin/python" -I "$LOCKSTEP_AGENT_DIR/python/bin/%s" "$@"\n' "$2" >"bin/$2"
  chmod +x "bin/$2"
)

mkdir -p "$LOCKSTEP_AGENT_DIR/bin"
cd "$LOCKSTEP_AGENT_DIR" || exit
