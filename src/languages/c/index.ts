import type { Language } from '../language.ts';
import { SLASH_COMMENTS } from '../shared/syntax.ts';

export const c: Language = {
  name: 'c',
  extensions: ['c', 'h'],
  plainSyntax: SLASH_COMMENTS,
  files: {
    test: [/(^|\/)(test_[^/]*|[^/]*_(unit)?test)\.(c|cc|cpp|cxx)$/],
    manifest: ['CMakeLists.txt', 'meson.build', 'configure.ac', 'conanfile.txt', 'conanfile.py', 'vcpkg.json'],
    'build-script': ['CMakeLists.txt', '*.cmake', 'meson.build', 'meson_options.txt', 'configure.ac', '*.mk'],
  },
};

export const cpp: Language = { ...c, name: 'c++', extensions: ['cc', 'cpp', 'cxx', 'hpp', 'hh', 'hxx'] };
