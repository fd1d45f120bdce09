import { OrdersClient } from './client.js';
import { runCommand } from './commands.js';

console.log(await runCommand(new OrdersClient(process.env.ORDERS_URL), process.argv.slice(2)));
