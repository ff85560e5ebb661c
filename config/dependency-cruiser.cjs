const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('domain-is-pure', { path: '^src/domain' }, { pathNot: ['^src/domain', '^(node:)?crypto$'] }),
    forbid('ports-know-only-the-domain', { path: '^src/ports' }, { pathNot: '^src/(domain|ports)' }),
    forbid(
      'application-does-no-io',
      { path: '^src/application' },
      { pathNot: ['^src/(domain|ports|application)', 'node_modules/zod/', '^(node:)?(crypto|path|timers/promises)$'] },
    ),
    forbid('adapters-ignore-composition', { path: '^src/adapters' }, { path: '^src/composition' }),
    forbid('driven-ignores-callers', { path: '^src/adapters/driven' }, { path: '^src/(application|adapters/driving)' }),
    forbid('driving-goes-through-the-core', { path: '^src/adapters/driving' }, { path: '^src/adapters/driven' }),
    forbid('container-stays-in-composition', { pathNot: '^src/composition' }, { path: 'node_modules/inversify' }),
    forbid('sdk-stays-in-mcp', { pathNot: '^src/adapters/driving/mcp' }, { path: '@modelcontextprotocol' }),
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
