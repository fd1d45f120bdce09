import path from 'node:path/posix';
import { looseJson, tableAt } from '../shared/loose.ts';
import { captured, classNames, flagValues, type Protection, pathFrom } from '../shared/protection.ts';
import { JSON_FORMAT, settingsIn } from '../shared/runner-settings.ts';

export const protection: Protection = {
  installed: /(^|\/)vendor\/(autoload\.php$|(bin|composer|phpunit)\/)/,
  sharedFiles: [settingsIn(/(^|\/)composer\.json$/, JSON_FORMAT, [['autoload-dev'], ['scripts', 'test']])],
  loads: (file, text) => (file.endsWith('.php') ? classNames(text).map((name) => `/${name}.php`) : []),
  runners: /^(phpunit(\.phar)?|pest|paratest)( |$)/,
  interpreters: /^php[\d.]*$/,
  hooksOfCommand: (words, dir) =>
    flagValues(words, /^(-c|--configuration|--bootstrap|--prepend)$/).map((file) => [pathFrom(dir, file)]),
  hooksOfConfig: (file, text) =>
    captured(text.includes('<phpunit') ? text : '', /\b(?:bootstrap|\w*[fF]ile)=["']([^"']+)/g).map((name) => [
      pathFrom(path.dirname(file), name),
    ]),
  async scriptsOf([program, ...rest], dir, read) {
    const name = rest.find((word) => !/^(-|run(-script)?$)/.test(word));
    if (program !== 'composer' || !name) return [];
    const file = `${dir}/composer.json`;
    const lines = [tableAt(looseJson((await read(file)) ?? '{}'), 'scripts')[name] ?? []].flat();
    const text = lines
      .join('\n')
      .replace(/^@(?=php |composer )/gm, '')
      .replace(/^@/gm, 'composer ');
    return text ? [{ file, name, text, dir }] : [];
  },
};
