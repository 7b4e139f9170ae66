# What each model is, for the opening of its chapter.

logistic: >-
  Logistic regression adds up the features, each with a weight, and bends the sum into a
  probability. It can only draw a flat boundary, which makes it hard to overfit. A smaller C pulls
  the weights toward zero: an L2 penalty shrinks them all, and an L1 penalty removes some outright.
naive_bayes: >-
  Naive Bayes fits a bell curve to each feature in each class, and multiplies the evidence as if the
  features were independent. They seldom are, so it is overconfident, but it may still rank well.
  Its one gene widens every curve, so that a feature that hardly varies cannot decide alone.
knn: >-
  A nearest-neighbour model stores the training rows and lets the closest ones vote. A row's closest
  neighbours are often the same person's other rows, so this model shows plainly what changes when
  people are held out.
svm: >-
  A support vector machine looks for the boundary with the widest margin between the classes. A
  kernel, a measure of how alike two rows are, lets that boundary curve. C is the price of a row on
  the wrong side, and gamma sets how far one row's influence reaches.
tree: >-
  A decision tree asks one question after another, each about one feature, and chooses the question
  that best separates the classes. A deep tree can give each person a branch of their own; a shallow
  one has to find rules that hold for many.
forest: >-
  A random forest averages many trees, each grown on a random share of the rows and features. Their
  separate mistakes cancel out. A mistake that they share, such as learning who is who, does not.
adaboost: >-
  AdaBoost fits a base model again and again, each time giving more weight to the rows that it got
  wrong, and lets the fits vote. The base is the supervised model that did best in the same approach
  and on the same folds, among those that accept row weights.
kmeans: >-
  K-means places two centres so that every row is close to one of them. It never sees the rating.
  Afterwards the cluster with the larger share of positive training answers is called positive. This
  works only if the rating is the largest thing that divides the rows.
agglomerative: >-
  Agglomerative clustering starts with each row alone and keeps joining the two closest groups until
  two are left. The linkage says what "closest" means for groups. The clusters are then named from
  the training answers, and a new row joins the cluster of its nearest training row.
birch: >-
  BIRCH reads the rows once and sums them up as small balls, no wider than its threshold, and then
  joins the balls into two clusters. It never sees the rating: the clusters are named afterwards,
  from the training answers.
spectral: >-
  Spectral clustering links similar rows into a graph, and uses the graph's eigenvectors to find
  where it is easiest to cut. It can find clusters of any shape, but often cuts off only a few rows.
  Nearly every row then gets the same verdict, so compare its F1 with always answering positive.
label_propagation: >-
  Label propagation is for studies in which only some rows have an answer. It links similar rows
  into a graph, and lets the known labels flow along the links until they settle. To test that here,
  a share of the training labels is hidden from it.
label_spreading: >-
  Label spreading also lets labels flow through a graph of similar rows, but lets neighbours
  overrule a known label, as far as alpha allows. That makes it more forgiving of noisy answers. A
  share of the training labels is hidden from it.
ann: >-
  A neural network passes the features through layers of weighted sums and simple bends, and learns
  the weights a few rows at a time. Dropout silences random nodes in training, so that it cannot lean
  on any one. This was the thesis's best model, and the one that it put on the phone.
gradient_boosting: >-
  Gradient boosting adds small trees one after another, each fitted to what the others still get
  wrong. It needs no scaling, and learns at every split which way a missing value should go.
person_intercepts: >-
  This is logistic regression in which each person has a starting level of their own. A habit of
  answering high is then charged to the person, and not to whatever feature gives them away. A new
  person starts at the average. The spread says how far people are expected to differ.
stepwise: >-
  A stepwise model starts from each person's own level, and adds the one feature or product of two
  that helps most, again and again. A product has to show more evidence, since there are so many. If
  only a few things matter, leaving the rest out keeps their noise out too.
own_baseline: >-
  Ten notifications are a quiet hour for one person and a storm for another. This is the stepwise
  model on how each reading differs from the mean of that person's earlier ones. It uses no earlier
  rating, so it works for a new user after a few moments of measuring.
