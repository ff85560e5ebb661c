import { TOOLSETS, type Toolset } from '../application/operation.js';
import type { Policy } from '../application/policy.js';
import type { StartOptions } from '../application/runtime.js';
import { WhyredError } from '../domain/errors.js';
import { hasCassettes, hasFixtures } from './config/data.js';
import { hasRemoteSource } from './config/sources.js';
import type { Setup } from './setup.js';

const CONDITIONS: Readonly<Partial<Record<Toolset, readonly [isMet: (setup: Setup) => unknown, remedy: string]>>> = {
  data: [hasFixtures, 'Set "testDataFile" in the config.'],
  ci: [hasRemoteSource, 'Set GITLAB_TOKEN or GITHUB_TOKEN, or "ci" in the config.'],
  cassettes: [hasCassettes, 'Put HAR or VCR files in a folder named "cassettes", or name their folder in the config.'],
  chat: [({ env }) => env.SLACK_WEBHOOK_URL ?? env.TEAMS_WEBHOOK_URL, 'Set SLACK_WEBHOOK_URL or TEAMS_WEBHOOK_URL.'],
  zephyr: [({ env }) => env.ZEPHYR_API_TOKEN, 'Set ZEPHYR_API_TOKEN.'],
};

export function chosenToolsets(names: string | undefined): readonly string[] {
  const chosen =
    names
      ?.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean) ?? TOOLSETS;
  const unknown = chosen.find((name) => !TOOLSETS.includes(name as Toolset));
  if (unknown) throw new WhyredError('input', `There is no toolset "${unknown}".`, `Toolsets: ${TOOLSETS.join(', ')}.`);
  return chosen;
}

export function policyOf(setup: Setup, { readOnly = false, enableWrites = false, toolsets }: StartOptions): Policy {
  const chosen = chosenToolsets(toolsets);
  const known = new Map<Toolset, string | undefined>();

  function remedyFor(toolset: Toolset): string | undefined {
    if (!chosen.includes(toolset)) return `Add "${toolset}" to --toolsets.`;
    if (toolset === 'checkout') return enableWrites ? undefined : 'Pass --enable-writes.';
    const [isMet, remedy] = CONDITIONS[toolset] ?? [];
    try {
      return !isMet || isMet(setup) ? undefined : remedy;
    } catch (error) {
      if (error instanceof WhyredError) return `${error.message} ${error.remedy ?? ''}`;
      throw error;
    }
  }

  return {
    readOnly,
    enableWrites,
    remedyIfOff(toolset) {
      if (!known.has(toolset)) known.set(toolset, remedyFor(toolset));
      return known.get(toolset);
    },
  };
}
