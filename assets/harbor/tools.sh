# Gathers Node and git, with their libraries and loader, into one folder that runs in any Linux image.
set -e
node -e 'if (parseInt(process.versions.node) < 20) throw new Error("the grader needs Node 20 or later")'
tools=/opt/lockstep
mkdir -p $tools/bin $tools/lib
for name in node git; do
  program=$(command -v $name)
  cp -L "$program" $tools/lib/$name
  cp -L $(ldd "$program" | grep -o '/[^ ]*') $tools/lib/
done
mv $tools/lib/ld-*.so* $tools/lib/loader

start="$tools/lib/loader --library-path $tools/lib $tools/lib"
printf '%s\n' '#!/bin/sh' "exec $start/git \"\$@\"" >$tools/bin/git
# The image's NODE_OPTIONS are for the task's own Node.
printf '%s\n' '#!/bin/sh' \
  "LOCKSTEP_NODE_OPTIONS=\$NODE_OPTIONS NODE_OPTIONS= exec $start/node $tools/dist/harbor/runner.mjs \"\$@\"" >$tools/run
chmod +x $tools/bin/git $tools/run
