import { AwsClient } from 'aws4fetch';
import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';
import { InfrastructureError, InputError, messageOf } from '../instance/errors.ts';
import type { SharedStore } from './shared-store.ts';

const REQUEST_MS = 300_000;

const listingSchema = z.object({
  ListBucketResult: z.object({
    Contents: z.array(z.object({ Key: z.string() })).default([]),
    NextContinuationToken: z.string().optional(),
  }),
});

/** A bucket of S3, or of any server that speaks its protocol, set up by the usual AWS_ variables. */
export class S3Store implements SharedStore {
  readonly address: string;
  private readonly client: AwsClient;
  private readonly bucketUrl: string;
  private readonly prefix: string;

  constructor(address: string, env: NodeJS.ProcessEnv = process.env) {
    const [, bucket, prefix = ''] = /^s3:\/\/([^/]+)\/?(.*?)\/*$/.exec(address) ?? [];
    const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
    if (!bucket) throw new InputError(`${address} is not of the form s3://BUCKET/PREFIX`);
    if (!accessKeyId || !secretAccessKey)
      throw new InputError(`${address} needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY`);
    const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1';
    const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || `https://s3.${region}.amazonaws.com`;
    this.address = address;
    this.client = new AwsClient({
      accessKeyId,
      secretAccessKey,
      sessionToken: env.AWS_SESSION_TOKEN,
      service: 's3',
      region,
      retries: 6,
    });
    this.bucketUrl = `${endpoint.replace(/\/+$/, '')}/${bucket}`;
    this.prefix = prefix && `${prefix}/`;
  }

  get(key: string): Promise<Buffer | undefined> {
    return this.request(this.urlOf(key), { method: 'GET' });
  }

  async put(key: string, content: Buffer): Promise<void> {
    await this.request(this.urlOf(key), { method: 'PUT', body: new Uint8Array(content) });
  }

  async list(folder: string): Promise<string[]> {
    const parser = new XMLParser({ isArray: (name) => name === 'Contents', parseTagValue: false });
    const query = new URLSearchParams({ 'list-type': '2', prefix: `${this.prefix}${folder}/` });
    const keys: string[] = [];
    for (;;) {
      const reply = await this.request(`${this.bucketUrl}?${query}`, { method: 'GET' });
      const { Contents, NextContinuationToken } = listingSchema.parse(parser.parse(String(reply))).ListBucketResult;
      keys.push(...Contents.map(({ Key }) => Key.slice(this.prefix.length)));
      if (!NextContinuationToken) return keys;
      query.set('continuation-token', NextContinuationToken);
    }
  }

  private urlOf(key: string): string {
    return `${this.bucketUrl}/${(this.prefix + key).split('/').map(encodeURIComponent).join('/')}`;
  }

  private async request(url: string, init: RequestInit): Promise<Buffer | undefined> {
    try {
      const reply = await this.client.fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });
      const body = Buffer.from(await reply.arrayBuffer());
      if (reply.ok) return body;
      const code = /<Code>(.*?)<\/Code>/.exec(body.toString())?.[1];
      if (code === 'NoSuchKey') return undefined;
      throw new Error(`status ${reply.status} ${code ?? ''}`.trim());
    } catch (error) {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      throw new InfrastructureError(`could not use ${this.address}: ${messageOf(cause)}`);
    }
  }
}
