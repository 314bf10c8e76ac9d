/** News that any part of the page can tell, and any other can hear. */
export class Topic<News = void> {
  private readonly listeners = new Set<(news: News) => void>();

  /** Returns the function that stops listening. */
  listen(listener: (news: News) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  tell(news: News): void {
    for (const listener of [...this.listeners]) listener(news);
  }
}
