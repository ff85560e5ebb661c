import { feature } from '../feature.js';

export const reports = feature(() => {});
