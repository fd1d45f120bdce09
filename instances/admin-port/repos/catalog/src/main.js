import { start } from './server.js';

await start(process.env);
console.log('catalog is up');
