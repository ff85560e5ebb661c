// Loaded with import(). A bundled CommonJS package that is imported that way itself would have no named exports.
export { Agent, EnvHttpProxyAgent, request } from 'undici';
