import { ContainerModule } from 'inversify';
import type { Needs, Resolved, Token } from '../ports/token.js';
import type { Setup } from './setup.js';

/**
 * Binds a singleton, or one element of a list token. Import adapters inside `create`, so that they load on first use,
 * and leave I/O to their methods: Inversify keeps a rejected singleton for good.
 */
export interface Provide {
  <T, N extends Needs>(
    token: Token<readonly T[]>,
    needs: N,
    create: (deps: Resolved<N>) => NoInfer<T | Promise<T>>,
  ): void;
  <T, N extends Needs>(token: Token<T>, needs: N, create: (deps: Resolved<N>) => NoInfer<T | Promise<T>>): void;
}

export type Feature = (setup: Setup) => ContainerModule;

export function feature(declare: (provide: Provide, setup: Setup) => void): Feature {
  return (setup) =>
    new ContainerModule(({ bind }) => {
      const provide = (token: Token<unknown>, needs: Needs, create: (deps: Resolved<Needs>) => unknown): void => {
        const names = Object.keys(needs);
        bind(token.id)
          .toResolvedValue(
            (...values: unknown[]) => create(Object.fromEntries(names.map((name, i) => [name, values[i]]))),
            Object.values(needs).map(({ id, many }) => ({ serviceIdentifier: id, isMultiple: many })) as never,
          )
          .inSingletonScope();
      };
      declare(provide, setup);
    });
}
