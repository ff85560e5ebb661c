export const storeSettings = {};
