// The same relay as relay.pl, for an image that has Node and no Perl, such as node:alpine.
const net = require('node:net');

const ports = process.argv.slice(1);
process.title = 'lockstep-relay';
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => {});
const sockets = new Map();
let lastId = 0;

function sendFrame(type, id, data = '') {
  const head = Buffer.alloc(9, type);
  head.writeUInt32BE(id, 1);
  head.writeUInt32BE(Buffer.byteLength(data), 5);
  process.stdout.write(Buffer.concat([head, Buffer.from(data)]));
}

function listen(port) {
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    const id = ++lastId;
    sockets.set(id, socket);
    sendFrame('O', id, port);
    socket.on('data', (data) => sendFrame('D', id, data));
    socket.on('end', () => sendFrame('E', id));
    socket.on('close', () => sockets.delete(id) && sendFrame('C', id));
    socket.on('error', () => {});
  });
  server.on('error', (error) => sendFrame('X', 0, `port ${port}: ${error.code}`));
  return new Promise((resolve) => server.listen(Number(port), '127.0.0.1', () => resolve(server.address().port)));
}

let input = Buffer.alloc(0);
process.stdin.on('end', () => process.exit());
process.stdin.on('data', (chunk) => {
  input = Buffer.concat([input, chunk]);
  while (input.length >= 9 && input.length >= 9 + input.readUInt32BE(5)) {
    const end = 9 + input.readUInt32BE(5);
    const type = input.toString('latin1', 0, 1);
    const socket = sockets.get(input.readUInt32BE(1));
    if (socket && type === 'D') socket.write(input.subarray(9, end));
    if (socket && type === 'E') socket.end();
    if (socket && type === 'C') socket.end(() => socket.destroy());
    input = input.subarray(end);
  }
});

void Promise.all(ports.map(listen)).then(([first]) => sendFrame('L', 0, String(first)));
