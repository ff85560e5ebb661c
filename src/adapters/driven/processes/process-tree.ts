import { readdirSync, readFileSync } from 'node:fs';
import { execaSync } from 'execa';

interface Entry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
}

/** Slim Linux images have no `ps`, and macOS has no /proc. */
function processTable(): Entry[] {
  if (process.platform !== 'linux') {
    const { stdout } = execaSync('ps', ['-A', '-o', 'pid=,ppid=,pgid='], { reject: false, lines: true });
    return stdout.map((line) => {
      const [pid, parent, group] = line.trim().split(/\s+/).map(Number);
      return { pid: pid!, parent: parent!, group: group! };
    });
  }
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => {
      try {
        const stat = readFileSync(`/proc/${name}/stat`, 'latin1');
        const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        return state === 'Z' ? [] : [{ pid: Number(name), parent: Number(parent), group: Number(group) }];
      } catch {
        return []; // It ended while the table was read.
      }
    });
}

export interface ProcessTree {
  /** Signals every live member, and says whether there was one. Signal 0 only asks. */
  signal(signal: NodeJS.Signals | 0): boolean;
}

/**
 * The process group that `root` leads, and the groups that its descendants have started, as Playwright does for its
 * web server. Those are remembered, because nothing links them to the root once their parent has gone.
 */
export function processTree(root: number): ProcessTree {
  if (process.platform === 'win32') {
    return {
      signal: (signal) =>
        signal !== 0 && !execaSync('taskkill', ['/pid', `${root}`, '/t', '/f'], { reject: false }).failed,
    };
  }
  const groups = new Set([root]);
  return {
    signal(signal) {
      if (![...groups].some((group) => signalGroup(group, 0))) return false;
      const table = processTable();
      const members = new Set<number>();
      for (let known = -1; known < members.size;) {
        known = members.size;
        for (const { pid, parent, group } of table) {
          if (!groups.has(group) && !members.has(parent)) continue;
          members.add(pid);
          groups.add(group);
        }
      }
      for (const group of groups) if (!signalGroup(group, signal)) groups.delete(group);
      return members.size > 0;
    },
  };
}

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
