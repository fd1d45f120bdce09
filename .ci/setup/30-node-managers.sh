# pnpm and both lines of yarn. The tests serve them from a registry on loopback.
managers=$CI_TOOLS/node-managers
if [ ! -e "$managers/bin/yarn-modern" ]; then
  npm install --silent --global --ignore-scripts --prefix "$managers" pnpm@9 yarn@1
  npm install --silent --global --ignore-scripts --prefix "$managers/modern" @yarnpkg/cli-dist@4
  ln -s ../modern/bin/yarn "$managers/bin/yarn-modern"
fi
export PATH=$managers/bin:$PATH
