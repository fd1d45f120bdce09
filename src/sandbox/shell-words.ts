export * from '../common/shell-words.ts';
