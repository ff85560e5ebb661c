import { feature } from '../feature.js';

export const fixtures = feature(() => {});
