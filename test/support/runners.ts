import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { RUNNER_MODULES } from './browser.js';
import { scratch } from './scratch.js';

/** Debian's, which has the plugins that .ci/run installs. */
export const PYTHON = '/usr/bin/python3';
export const MAVEN_REPOSITORY = '/usr/share/maven-repo';

export const hasPackage = (name: string) => existsSync(join(RUNNER_MODULES, name));
export const hasPytest = spawnSync(PYTHON, ['-c', 'import pytest, xdist, pytest_rerunfailures']).status === 0;
export const hasMaven = [
  '/usr/bin/mvn',
  ...['org/testng', 'org/junit/jupiter'].map((path) => join(MAVEN_REPOSITORY, path)),
].every(existsSync);

/** A project in which the JavaScript runners are installed. */
export function withPackages(files = {}) {
  const dir = scratch(files);
  symlinkSync(RUNNER_MODULES, join(dir, 'node_modules'));
  return dir;
}

let repository;

/** Maven's command, offline. It writes to its repository, so it gets a copy of Debian's. */
export function mavenCommand() {
  if (!repository) spawnSync('cp', ['-rs', `${MAVEN_REPOSITORY}/.`, (repository = scratch())]);
  return `mvn -o -Dmaven.repo.local=${repository} test`;
}

export function pom(group: string, artifact: string, version: string) {
  const plugin = (name, version) =>
    `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  return `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
    <properties><maven.compiler.release>11</maven.compiler.release><project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>
    <dependencies><dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency></dependencies>
    <build><plugins>${plugin('compiler', '3.10.1')}${plugin('resources', '3.3.0')}${plugin('surefire', '2.22.3')}</plugins></build></project>`;
}

/** Where nothing reaps orphans, as in many containers, an ended process stays listed as a zombie. */
export function isAlive(pid: number) {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
}

/** Waits for a test to write its process id. */
export async function pidIn(path: string) {
  while (!existsSync(path) || !readFileSync(path, 'utf8')) await new Promise((resolve) => setTimeout(resolve, 50));
  return Number(readFileSync(path, 'utf8'));
}
