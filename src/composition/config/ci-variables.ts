import type { Shard } from '../../domain/report.js';
import type { CiJob } from '../../ports/report-source.js';
import type { Environment } from '../setup.js';

function numberOf(text: string | undefined): number | undefined {
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}

/** `first` is the number that the service gives its first shard. */
function shardOf(index: string | undefined, total: string | undefined, first: 0 | 1): Shard | undefined {
  const shard = { index: Number(index) + 1 - first, total: Number(total) };
  return shard.total > 1 && shard.index >= 1 && shard.index <= shard.total ? shard : undefined;
}

/** Each service is known by the variable that holds its commit or, for Jenkins, its address. */
const SERVICES: Readonly<Record<string, (env: Environment) => CiJob>> = {
  CI_COMMIT_SHA: (env) => ({
    build: env.CI_PIPELINE_ID,
    commit: env.CI_COMMIT_SHA,
    branch: env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME ?? env.CI_COMMIT_BRANCH ?? env.CI_COMMIT_REF_NAME,
    url: env.CI_PIPELINE_URL,
    name: env.CI_JOB_NAME?.replace(/ \d+\/\d+$/, ''),
    // A retried job is a new job, with a higher id.
    attempt: numberOf(env.CI_JOB_ID),
    // The jobs of a matrix are numbered too, but one that writes no report is no missing shard.
    shard: env.CI_JOB_NAME?.endsWith(']') ? undefined : shardOf(env.CI_NODE_INDEX, env.CI_NODE_TOTAL, 1),
    since: Date.parse(env.CI_PIPELINE_CREATED_AT ?? '') || undefined,
  }),
  GITHUB_SHA: (env) => ({
    build: env.GITHUB_RUN_ID ?? env.GITHUB_RUN_NUMBER,
    commit: env.GITHUB_SHA,
    branch: env.GITHUB_HEAD_REF ?? env.GITHUB_REF_NAME ?? env.GITHUB_REF?.replace(/^refs\/heads\//, ''),
    url:
      env.GITHUB_REPOSITORY &&
      env.GITHUB_RUN_ID &&
      `${env.GITHUB_SERVER_URL ?? 'https://github.com'}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`,
    name: [env.GITHUB_JOB, env.RUNNER_OS].filter(Boolean).join(' '),
    attempt: numberOf(env.GITHUB_RUN_ATTEMPT),
  }),
  JENKINS_URL: (env) => ({
    build: env.BUILD_NUMBER,
    commit: env.GIT_COMMIT,
    branch: env.CHANGE_BRANCH ?? env.BRANCH_NAME ?? env.GIT_BRANCH?.replace(/^origin\//, ''),
    url: env.BUILD_URL,
    name: env.STAGE_NAME,
  }),
  CIRCLE_SHA1: (env) => ({
    // CIRCLE_BUILD_NUM counts jobs; the jobs of one build share only their workflow.
    build: env.CIRCLE_WORKFLOW_ID ?? env.CIRCLE_BUILD_NUM,
    commit: env.CIRCLE_SHA1,
    branch: env.CIRCLE_BRANCH,
    url: env.CIRCLE_BUILD_URL,
    name: env.CIRCLE_JOB,
    shard: shardOf(env.CIRCLE_NODE_INDEX, env.CIRCLE_NODE_TOTAL, 0),
  }),
  BUILD_SOURCEVERSION: (env) => ({
    build: env.BUILD_BUILDID,
    commit: env.BUILD_SOURCEVERSION,
    branch: (env.SYSTEM_PULLREQUEST_SOURCEBRANCH ?? env.BUILD_SOURCEBRANCH)?.replace(/^refs\/heads\//, ''),
    url:
      env.SYSTEM_COLLECTIONURI &&
      `${env.SYSTEM_COLLECTIONURI}${encodeURIComponent(env.SYSTEM_TEAMPROJECT ?? '')}/_build/results?buildId=${env.BUILD_BUILDID}`,
    name: env.SYSTEM_JOBDISPLAYNAME,
    attempt: numberOf(env.SYSTEM_JOBATTEMPT),
    shard: shardOf(env.SYSTEM_JOBPOSITIONINPHASE, env.SYSTEM_TOTALJOBSINPHASE, 1),
  }),
  BUILDKITE_COMMIT: (env) => ({
    build: env.BUILDKITE_BUILD_NUMBER,
    commit: env.BUILDKITE_COMMIT,
    branch: env.BUILDKITE_BRANCH,
    url: env.BUILDKITE_BUILD_URL,
    name: env.BUILDKITE_STEP_KEY ?? env.BUILDKITE_LABEL,
    attempt: numberOf(env.BUILDKITE_RETRY_COUNT),
    shard: shardOf(env.BUILDKITE_PARALLEL_JOB, env.BUILDKITE_PARALLEL_JOB_COUNT, 0),
  }),
  BITBUCKET_COMMIT: (env) => ({
    build: env.BITBUCKET_BUILD_NUMBER,
    commit: env.BITBUCKET_COMMIT,
    branch: env.BITBUCKET_BRANCH,
  }),
  TRAVIS_COMMIT: (env) => ({
    build: env.TRAVIS_BUILD_NUMBER,
    commit: env.TRAVIS_COMMIT,
    branch: env.TRAVIS_PULL_REQUEST_BRANCH ?? env.TRAVIS_BRANCH,
    url: env.TRAVIS_BUILD_WEB_URL,
    name: env.TRAVIS_OS_NAME,
  }),
  TEAMCITY_VERSION: (env) => ({ build: env.BUILD_NUMBER, commit: env.BUILD_VCS_NUMBER }),
};

/** The CI job that whyred runs in, if any. */
export function ciJob(env: Environment): CiJob | undefined {
  const known = Object.keys(SERVICES).find((variable) => env[variable] !== undefined);
  return known === undefined ? undefined : SERVICES[known]!(env);
}
