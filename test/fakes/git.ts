/** A repository whose commits, oldest first, lie in one line. A commit is `{ sha, subject, files }`. */
export function fakeGit(commits = [], { branch = 'main', remote } = {}) {
  const placeOf = (sha) => commits.findIndex((commit) => commit.sha === sha);
  return {
    state: async () => (commits.length > 0 ? { commit: commits.at(-1).sha, branch, dirty: undefined } : undefined),
    lastChanges: async () => undefined,
    defaultBranch: async () => undefined,
    remoteUrl: async () => remote,
    commitsBetween: async (good, bad) =>
      placeOf(good) < 0 || placeOf(bad) < 0 ? undefined : commits.slice(placeOf(good) + 1, placeOf(bad) + 1),
  };
}

/** The part of a Worktree that knows the order of commits, for hashes in one line, oldest first. */
export function fakeCommitGraph(shas: string[]) {
  const before = (sha) => shas.slice(0, shas.indexOf(sha)).reverse();
  return {
    async suspects(bad, goods) {
      const from = Math.max(-1, ...goods.map((good) => shas.indexOf(good))) + 1;
      const range = shas.slice(from, shas.indexOf(bad) + 1);
      const offCentre = (sha) => Math.abs(range.indexOf(sha) + 1 - range.length / 2);
      return range.toSorted((a, b) => offCentre(a) - offCentre(b));
    },
    ancestors: async (sha, most) => before(sha).slice(0, most),
    parents: async (sha) => before(sha).slice(0, 1),
  };
}
