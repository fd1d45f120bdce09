/** Each submodule's path and URL, from the text of a .gitmodules file. */
export function submoduleUrls(gitmodules: string): [path: string, url: string][] {
  const setting = (section: string, key: string): string | undefined =>
    new RegExp(String.raw`^[ \t]*${key}[ \t]*=(.*)`, 'm').exec(section)?.[1]?.trim().replace(/^"|"$/g, '');
  return gitmodules.split(/^[ \t]*\[/m).flatMap((section) => {
    const [path, url] = [setting(section, 'path'), setting(section, 'url')];
    return path && url ? [[path, url]] : [];
  });
}
