import { feature } from '../feature.js';

export const verdicts = feature(() => {});
