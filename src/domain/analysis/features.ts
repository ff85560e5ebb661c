import type { TestError } from '../test-case.js';
import { fileName, isTestFile, projectFrames, type Frame } from './frames.js';
import { classOf, signatureOf, wordsOf } from './signature.js';

export type Vector = Map<string, number>;

const MESSAGE_READ = 600;
const FRAMES_READ = 5;
const TEST_WORDS = new Set(['test', 'tests', 'spec']);
const FILE_ENDING = /(?:\.(?:test|spec|cy|e2e))?\.(?:[cm]?[jt]sx?|py|rb|robot|feature)$/;

/** What a failure might share with others of its cause. A list of several things weighs as much as one thing. */
export function featuresOf(id: string, error: TestError, errorOnly: boolean): Vector {
  const features: Vector = new Map();
  const note = (weight: number, tag: string, items: readonly string[]): void => {
    const distinct = new Set(items);
    for (const item of distinct)
      features.set(tag + item, (features.get(tag + item) ?? 0) + weight / Math.sqrt(distinct.size));
  };

  const { pattern, generic } = signatureOf(error);
  const frames = projectFrames(error.stack);
  const product = frames.filter(({ file }) => !isTestFile(file)).slice(0, FRAMES_READ);
  const nameOf = (frame: Frame): string => `${fileName(frame.file)} ${frame.function}`;
  note(1.5, 'thrown in ', product[0] && product[0] === frames[0] ? [nameOf(product[0])] : []);
  note(1.5, 'called by ', product.map(nameOf));
  note(1, 'error ', generic ? [] : [pattern]);
  if (errorOnly) return features;
  note(1, 'says ', wordsOf(error.message.slice(0, MESSAGE_READ)));

  const owner = classOf(id).replace(FILE_ENDING, '');
  const leaf = Math.max(owner.lastIndexOf('.'), owner.lastIndexOf('/'));
  const name = id.slice(classOf(id).length).replace(/ ?\[.*/, '');
  const topics = (text: string): string[] => wordsOf(text).filter((word) => !TEST_WORDS.has(word));
  note(2, 'named ', [name]);
  note(1, 'about ', topics(owner.slice(leaf + 1)));
  note(0.5, 'about ', topics(name));
  note(0.5, 'class ', [owner]);
  note(0.5, 'package ', leaf > 0 ? [owner.slice(0, leaf)] : []);
  return features;
}
