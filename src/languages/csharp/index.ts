import type { Language } from '../language.ts';
import { SLASH_COMMENTS } from '../shared/syntax.ts';
import { protection } from './protection.ts';

export const csharp: Language = {
  name: 'c#',
  title: 'C#',
  extensions: ['cs'],
  protection,
  plainSyntax: SLASH_COMMENTS,
  files: {
    // Tests are a project of their own, in a folder such as Acme.Tests or Acme.UnitTests.
    test: [/(^|\/)[A-Z][\w.]*\.(\w*Tests|Test|Specs)\//, /Tests\/.*\.cs$/, /(Tests|[a-z\d]Test)\.cs$/],
    'runner-hook': ['*.runsettings', 'xunit.runner.json'],
    manifest: ['*.csproj', '*.sln', '*.nuspec', 'Directory.*.props', 'packages.config'],
  },
};
