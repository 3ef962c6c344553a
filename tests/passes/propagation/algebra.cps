; class Main {
;     public static void main(String[] args) {
;         int n = args.length > 0 ? args[0].hashCode() : 0;
;         System.out.println(negated_twice(n) + small_remainder(n) + remainder_at_the_bound(n) + long_remainder(n));
;     }
;     static int negated_twice(int n) { return 0; }
;     static int small_remainder(int n) { return 0; }
;     static int remainder_at_the_bound(int n) { return 0; }
;     static long long_remainder(long n) { return 0; }
; }

(Function negated_twice ((n int)) int
  (LetPrim once (Negate int n))
  (LetPrim twice (Negate int once))
  (InvokeContinuation return twice))

(Function small_remainder ((n int)) int
  (LetPrim low (And int n 7))
  (LetPrim rest (Rem int low 8))
  (InvokeContinuation return rest))

(Function remainder_at_the_bound ((n int)) int
  (LetPrim low (And int n 7))
  (LetPrim rest (Rem int low 7))
  (InvokeContinuation return rest))

(Function long_remainder ((n long)) long
  (LetPrim rest (Rem long n 4294967296L))
  (InvokeContinuation return rest))

;; Expected
(Function negated_twice ((v0 int)) int
  (InvokeContinuation return v0))
(Function small_remainder ((v0 int)) int
  (LetPrim v1 (And int v0 7))
  (InvokeContinuation return v1))
; remainder_at_the_bound is unchanged
; long_remainder is unchanged
