import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

/** Values here hold no line breaks, so a reply can be read line by line. */
function parse(lines) {
  const line = lines.shift();
  const rest = line.slice(1);
  if (line[0] === '-') throw new Error(rest);
  if (line[0] === '*') return Array.from({ length: Number(rest) }, () => parse(lines));
  if (line[0] === '$') return rest === '-1' ? null : lines.shift();
  return line[0] === ':' ? Number(rest) : rest;
}

/** Sends one command to Redis, and gives its reply. */
export async function redis(...words) {
  const socket = connect(Number(process.env.REDIS_PORT), process.env.REDIS_HOST);
  const parts = words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`);
  socket.write(`*${words.length}\r\n${parts.join('')}QUIT\r\n`);
  return parse((await text(socket)).split('\r\n'));
}
