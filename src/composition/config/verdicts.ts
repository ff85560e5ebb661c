export const verdictSettings = {};
