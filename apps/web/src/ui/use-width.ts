import { useCallback, useState, type RefCallback } from "react";

/** An element's width, scrollbar included, so that a scrollbar's coming and going cannot change it. */
export function useWidth(): [RefCallback<HTMLElement>, number | undefined] {
  const [width, setWidth] = useState<number>();
  const attach = useCallback((element: HTMLElement) => {
    const observer = new ResizeObserver(() => setWidth(element.offsetWidth));
    setWidth(element.offsetWidth);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [attach, width];
}
