import { feature } from '../feature.js';

export const proving = feature(() => {});
