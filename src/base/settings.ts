export interface Settings {
  host: string;
  port: number;
  /** An origin, with no trailing slash. */
  publicUrl?: string;
  /** More host names to answer, in lower case. */
  allowedHosts: string[];
  allowedOrigins: string[];
  httpsProxy?: string;
  dataDir: string;
  /** Where a fetched Redis is kept. */
  cacheDir: string;
  redisUrl?: string;
  redisCluster: boolean;
  /** The embedded Redis's ceiling, in bytes. */
  maxMemory?: number;
  secret?: string;
  managerKey?: string;
  metricsToken?: string;
  trustedCallbackOrigins: string[];
  retryDelaysMs: number[];
  rateLimit: number;
  role: 'all' | 'api' | 'worker';
  logLevel: 'debug' | 'info' | 'warn' | 'error' | 'silent';
}
