export const java = (name, body) => `package acme;\npublic class ${name} { ${body} }\n`;

export function junit(name, tests) {
  const methods = Object.entries(tests).map(([title, body]) => `@org.junit.Test public void ${title}() { ${body} }`);
  return java(name, methods.join('\n'));
}

export const script = (rest = '') => `plugins { id 'java-library' }\nrepositories { mavenCentral() }\n${rest}\n`;

export const NEEDS = `dependencies {
  implementation 'test.acme:wire:1.0'
  testImplementation 'junit:junit:4.13.2'
}`;

export const wire = (mark) => ({
  'src/main/java/acme/Wire.java': java('Wire', `public static final String MARK = "${mark}";`),
});
