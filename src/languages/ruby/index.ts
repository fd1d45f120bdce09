import type { Language } from '../language.ts';
import { protection } from './protection.ts';

export const ruby: Language = {
  name: 'ruby',
  title: 'Ruby',
  extensions: ['rb'],
  protection,
  files: {
    test: ['*_spec.rb', '*_test.rb', /^(?!(.*\/)?lib\/)(.*\/)?(spec\/.*|test_[^/]*)\.rb$/],
    'runner-hook': ['.rspec', '.rspec-local'],
    manifest: ['Gemfile', '*.gemspec', '*.gemfile'],
    'build-script': ['Rakefile'],
  },
};
