import { feature } from '../feature.js';

export const cassettes = feature(() => {});
