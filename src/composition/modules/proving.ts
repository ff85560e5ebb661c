import { WORKTREES } from '../../ports/worktrees.js';
import { feature } from '../feature.js';

export const proving = feature((provide) => {
  provide(WORKTREES, {}, async () => (await import('../../adapters/driven/git/worktree.js')).withWorktree);
});
