import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import express from 'express';

export type Request<Param extends string = never> = IncomingMessage & { params: Record<Param, string> };
export type Response = ServerResponse;
export type Next = (error?: unknown) => void;
export type Handler<Param extends string = never> = (
  request: Request<Param>,
  response: Response,
  next: Next,
) => unknown;

type Route = <Param extends string = never>(path: string | string[], handler: Handler<Param>) => void;

/**
 * Express's router on Node's own request and response. An Express application re-prototypes both on every request,
 * which costs more than storing a message does.
 */
export interface Router extends Record<'get' | 'post' | 'put' | 'patch' | 'delete' | 'all', Route> {
  (request: IncomingMessage, response: ServerResponse, done: Next): void;
  use(handler: Handler): void;
  use(path: string | string[], handler: Handler): void;
}

export const createRouter = (): Router => express.Router() as unknown as Router;

export function send(
  response: Response,
  status: number,
  type: string,
  body: string,
  headers?: OutgoingHttpHeaders,
): void {
  response.writeHead(status, {
    'content-type': type,
    'content-length': Buffer.byteLength(body),
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    ...headers,
  });
  response.end(body);
}

export function sendJson(response: Response, status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
  send(response, status, 'application/json', JSON.stringify(body), headers);
}

export function queryOf(request: IncomingMessage): Record<string, string> {
  const [, query] = (request.url ?? '').split('?', 2);
  return Object.fromEntries(new URLSearchParams(query));
}

/** An id from a path, however it was typed. */
export const idFrom = (param: string): string => param.trim().toLowerCase();
