import { feature } from '../feature.js';

export const runners = feature(() => {});
