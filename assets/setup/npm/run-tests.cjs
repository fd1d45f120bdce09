// run-tests.cjs MODE COMMAND FILE...: runs the shell command on the files, so that no file can hide another's tests.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const [mode, command, ...files] = process.argv.slice(2);
const SILENT_SECONDS = 180;

function binFolders(dir) {
  return dir === path.dirname(dir) ? [] : [path.join(dir, 'node_modules/.bin'), ...binFolders(path.dirname(dir))];
}

function run(group, name) {
  const report = path.join(process.env.REPORT, `${name}.out`);
  fs.mkdirSync(path.dirname(report), { recursive: true });
  const env = { ...process.env, REPORT: report, PATH: [...binFolders(process.cwd()), process.env.PATH].join(':') };
  const child = spawn('sh', ['-c', command, 'sh', ...group], { env, stdio: ['ignore', 1, 2], detached: true });
  // The whole group, since a server that is left running would hold its port against the next file.
  const kill = () => {
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {}
  };
  // A file that is slow on a busy machine goes on. One that has hung must leave time for the others.
  const started = Date.now();
  const timer = setInterval(() => {
    const active = fs.existsSync(report) ? fs.statSync(report).mtimeMs : started;
    if (mode === 'once' || Date.now() - active < SILENT_SECONDS * 1000) return;
    console.error(`${name} was stopped: it reported nothing for ${SILENT_SECONDS} s`);
    kill();
  }, 1000);
  return new Promise((resolve) => {
    child.on('exit', (status) => {
      clearInterval(timer);
      kill();
      if (status !== 0) process.exitCode = 1;
      // An empty report shows which file did not load.
      if (group.length === 1) fs.appendFileSync(report, '');
      resolve(fs.existsSync(report) ? fs.readFileSync(report, 'utf8') : '');
    });
  });
}

async function main() {
  const isBatch = mode === 'once' || (mode === 'together' && files.length > 1);
  const report = isBatch ? await run(files, 'all') : '';
  const isReported = (file) => report.includes(JSON.stringify(path.resolve(file)));
  for (const file of mode === 'once' ? [] : files) if (!isReported(file)) await run([file], file);
}

void main();
