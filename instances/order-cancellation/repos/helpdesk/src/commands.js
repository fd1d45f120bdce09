import { formatOrder } from './format.js';

const COMMANDS = {
  async place(client, [item, quantity]) {
    return formatOrder(await client.place(item, Number(quantity)));
  },
  async show(client, [id]) {
    return formatOrder(await client.get(id));
  },
  async ship(client, [id]) {
    return formatOrder(await client.ship(id));
  },
};

/** Gives the line to print. */
export async function runCommand(client, [name, ...args]) {
  if (!Object.hasOwn(COMMANDS, name)) throw new Error(`unknown command: ${name}`);
  return COMMANDS[name](client, args);
}
